# The events of one Bluetooth scan.
.class public Lorg/golang/app/ScanRelay;
.super Landroid/bluetooth/le/ScanCallback;

.field private final listener:I

.method public constructor <init>(I)V
    .locals 0
    invoke-direct {p0}, Landroid/bluetooth/le/ScanCallback;-><init>()V
    iput p1, p0, Lorg/golang/app/ScanRelay;->listener:I
    return-void
.end method

# payload: ScanResult
.method public onScanResult(ILandroid/bluetooth/le/ScanResult;)V
    .locals 4
    iget v0, p0, Lorg/golang/app/ScanRelay;->listener:I
    const-string v1, "found"
    const/4 v2, 0
    invoke-static {v0, v1, v2, v2, p2}, Lorg/golang/app/Relay;->send(ILjava/lang/String;IILjava/lang/Object;)V
    return-void
.end method

# status: error code
.method public onScanFailed(I)V
    .locals 4
    iget v0, p0, Lorg/golang/app/ScanRelay;->listener:I
    const-string v1, "failed"
    const/4 v2, 0
    const/4 v3, 0
    invoke-static {v0, v1, p1, v2, v3}, Lorg/golang/app/Relay;->send(ILjava/lang/String;IILjava/lang/Object;)V
    return-void
.end method
