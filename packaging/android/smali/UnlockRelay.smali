# The answer to an unlock prompt. Loaded only on Android 11 and later.
.class public Lorg/golang/app/UnlockRelay;
.super Landroid/hardware/biometrics/BiometricPrompt$AuthenticationCallback;

.field private final listener:I

.method public constructor <init>(I)V
    .locals 0
    invoke-direct {p0}, Landroid/hardware/biometrics/BiometricPrompt$AuthenticationCallback;-><init>()V
    iput p1, p0, Lorg/golang/app/UnlockRelay;->listener:I
    return-void
.end method

# status: 0
.method public onAuthenticationSucceeded(Landroid/hardware/biometrics/BiometricPrompt$AuthenticationResult;)V
    .locals 4
    iget v0, p0, Lorg/golang/app/UnlockRelay;->listener:I
    const-string v1, "unlocked"
    const/4 v2, 0
    const/4 v3, 0
    invoke-static {v0, v1, v2, v2, v3}, Lorg/golang/app/Relay;->send(ILjava/lang/String;IILjava/lang/Object;)V
    return-void
.end method

# status: error code; payload: String
.method public onAuthenticationError(ILjava/lang/CharSequence;)V
    .locals 4
    iget v0, p0, Lorg/golang/app/UnlockRelay;->listener:I
    const-string v1, "failed"
    const/4 v2, 0
    invoke-static {p2}, Ljava/lang/String;->valueOf(Ljava/lang/Object;)Ljava/lang/String;
    move-result-object v3
    invoke-static {v0, v1, p1, v2, v3}, Lorg/golang/app/Relay;->send(ILjava/lang/String;IILjava/lang/Object;)V
    return-void
.end method
