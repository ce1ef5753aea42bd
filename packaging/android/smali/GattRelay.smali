# The events of one Bluetooth connection.
.class public Lorg/golang/app/GattRelay;
.super Landroid/bluetooth/BluetoothGattCallback;

.field private final listener:I

.method public constructor <init>(I)V
    .locals 0
    invoke-direct {p0}, Landroid/bluetooth/BluetoothGattCallback;-><init>()V
    iput p1, p0, Lorg/golang/app/GattRelay;->listener:I
    return-void
.end method

# status: GATT status; state: connection state
.method public onConnectionStateChange(Landroid/bluetooth/BluetoothGatt;II)V
    .locals 4
    iget v0, p0, Lorg/golang/app/GattRelay;->listener:I
    const-string v1, "connection"
    const/4 v3, 0
    invoke-static {v0, v1, p2, p3, v3}, Lorg/golang/app/Relay;->send(ILjava/lang/String;IILjava/lang/Object;)V
    return-void
.end method

# status: GATT status
.method public onServicesDiscovered(Landroid/bluetooth/BluetoothGatt;I)V
    .locals 4
    iget v0, p0, Lorg/golang/app/GattRelay;->listener:I
    const-string v1, "services"
    const/4 v2, 0
    const/4 v3, 0
    invoke-static {v0, v1, p2, v2, v3}, Lorg/golang/app/Relay;->send(ILjava/lang/String;IILjava/lang/Object;)V
    return-void
.end method

# status: GATT status
.method public onDescriptorWrite(Landroid/bluetooth/BluetoothGatt;Landroid/bluetooth/BluetoothGattDescriptor;I)V
    .locals 4
    iget v0, p0, Lorg/golang/app/GattRelay;->listener:I
    const-string v1, "subscribed"
    const/4 v2, 0
    const/4 v3, 0
    invoke-static {v0, v1, p3, v2, v3}, Lorg/golang/app/Relay;->send(ILjava/lang/String;IILjava/lang/Object;)V
    return-void
.end method

# payload: byte[]. Android 13 and later call this one.
.method public onCharacteristicChanged(Landroid/bluetooth/BluetoothGatt;Landroid/bluetooth/BluetoothGattCharacteristic;[B)V
    .locals 4
    iget v0, p0, Lorg/golang/app/GattRelay;->listener:I
    const-string v1, "notified"
    const/4 v2, 0
    invoke-static {v0, v1, v2, v2, p3}, Lorg/golang/app/Relay;->send(ILjava/lang/String;IILjava/lang/Object;)V
    return-void
.end method

# payload: byte[]. Android 12 and earlier call this one.
.method public onCharacteristicChanged(Landroid/bluetooth/BluetoothGatt;Landroid/bluetooth/BluetoothGattCharacteristic;)V
    .locals 4
    iget v0, p0, Lorg/golang/app/GattRelay;->listener:I
    const-string v1, "notified"
    const/4 v2, 0
    invoke-virtual {p2}, Landroid/bluetooth/BluetoothGattCharacteristic;->getValue()[B
    move-result-object v3
    invoke-static {v0, v1, v2, v2, v3}, Lorg/golang/app/Relay;->send(ILjava/lang/String;IILjava/lang/Object;)V
    return-void
.end method
