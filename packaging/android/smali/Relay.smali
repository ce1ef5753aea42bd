# Relays hand Java's callbacks to Go (internal/platform/android), and hold no logic. They are
# smali because Debian has no compiler from Java to dex.
.class public Lorg/golang/app/Relay;
.super Ljava/lang/Object;
.implements Ljava/lang/Runnable;

.field private final listener:I

# send(listener, name, status, state, payload)
.method static native send(ILjava/lang/String;IILjava/lang/Object;)V
.end method

.method public constructor <init>(I)V
    .locals 0
    invoke-direct {p0}, Ljava/lang/Object;-><init>()V
    iput p1, p0, Lorg/golang/app/Relay;->listener:I
    return-void
.end method

.method public run()V
    .locals 4
    iget v0, p0, Lorg/golang/app/Relay;->listener:I
    const-string v1, "run"
    const/4 v2, 0
    const/4 v3, 0
    invoke-static {v0, v1, v2, v2, v3}, Lorg/golang/app/Relay;->send(ILjava/lang/String;IILjava/lang/Object;)V
    return-void
.end method
