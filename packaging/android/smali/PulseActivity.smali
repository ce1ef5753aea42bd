# Fyne's activity, which also hides its window from screenshots and tells Go what
# happens to it. It shares Fyne's package so as to inherit its package-private methods.
.class public Lorg/golang/app/PulseActivity;
.super Lorg/golang/app/GoNativeActivity;

.field private hasSurface:Z

.method public constructor <init>()V
    .locals 0
    invoke-direct {p0}, Lorg/golang/app/GoNativeActivity;-><init>()V
    return-void
.end method

# Listener 0 follows the activity. payload: this
.method private tell(Ljava/lang/String;)V
    .locals 1
    const/4 v0, 0
    invoke-static {v0, p1, v0, v0, p0}, Lorg/golang/app/Relay;->send(ILjava/lang/String;IILjava/lang/Object;)V
    return-void
.end method

# Go hears of the activity before super.onCreate starts its main function.
.method public onCreate(Landroid/os/Bundle;)V
    .locals 3
    const-string v0, "pulseqr"
    invoke-static {v0}, Ljava/lang/System;->loadLibrary(Ljava/lang/String;)V
    const-string v0, "created"
    invoke-direct {p0, v0}, Lorg/golang/app/PulseActivity;->tell(Ljava/lang/String;)V
    invoke-super {p0, p1}, Lorg/golang/app/GoNativeActivity;->onCreate(Landroid/os/Bundle;)V

    # FLAG_SECURE, before the first frame: no screenshot, recording or thumbnail.
    invoke-virtual {p0}, Landroid/app/Activity;->getWindow()Landroid/view/Window;
    move-result-object v0
    const/16 v1, 0x2000
    invoke-virtual {v0, v1}, Landroid/view/Window;->addFlags(I)V

    # From Android 12, no other app may draw over the act that the owner reads.
    sget v1, Landroid/os/Build$VERSION;->SDK_INT:I
    const/16 v2, 31
    if-lt v1, v2, :done
    const/4 v1, 1
    invoke-virtual {v0, v1}, Landroid/view/Window;->setHideOverlayWindows(Z)V
    :done
    return-void
.end method

.method protected onResume()V
    .locals 1
    invoke-super {p0}, Lorg/golang/app/GoNativeActivity;->onResume()V
    const-string v0, "resumed"
    invoke-direct {p0, v0}, Lorg/golang/app/PulseActivity;->tell(Ljava/lang/String;)V
    return-void
.end method

.method protected onPause()V
    .locals 1
    const-string v0, "paused"
    invoke-direct {p0, v0}, Lorg/golang/app/PulseActivity;->tell(Ljava/lang/String;)V
    invoke-super {p0}, Lorg/golang/app/GoNativeActivity;->onPause()V
    return-void
.end method

.method protected onStop()V
    .locals 1
    const-string v0, "stopped"
    invoke-direct {p0, v0}, Lorg/golang/app/PulseActivity;->tell(Ljava/lang/String;)V
    invoke-super {p0}, Lorg/golang/app/GoNativeActivity;->onStop()V
    return-void
.end method

# Android 8 and 9 can replace a surface without reporting the old one's end. Fyne would go on
# drawing to the old one (fyne-io/fyne 6408), so report it here.
.method public surfaceCreated(Landroid/view/SurfaceHolder;)V
    .locals 1
    iget-boolean v0, p0, Lorg/golang/app/PulseActivity;->hasSurface:Z
    if-eqz v0, :create
    invoke-super {p0, p1}, Lorg/golang/app/GoNativeActivity;->surfaceDestroyed(Landroid/view/SurfaceHolder;)V
    :create
    const/4 v0, 1
    iput-boolean v0, p0, Lorg/golang/app/PulseActivity;->hasSurface:Z
    invoke-super {p0, p1}, Lorg/golang/app/GoNativeActivity;->surfaceCreated(Landroid/view/SurfaceHolder;)V
    return-void
.end method

.method public surfaceDestroyed(Landroid/view/SurfaceHolder;)V
    .locals 1
    const/4 v0, 0
    iput-boolean v0, p0, Lorg/golang/app/PulseActivity;->hasSurface:Z
    invoke-super {p0, p1}, Lorg/golang/app/GoNativeActivity;->surfaceDestroyed(Landroid/view/SurfaceHolder;)V
    return-void
.end method

# Fyne takes up a surface only when asked to redraw, and after the power button some phones
# never ask (fyne-io/fyne 6276).
.method public surfaceChanged(Landroid/view/SurfaceHolder;III)V
    .locals 0
    invoke-super {p0, p1, p2, p3, p4}, Lorg/golang/app/GoNativeActivity;->surfaceChanged(Landroid/view/SurfaceHolder;III)V
    invoke-virtual {p0, p1}, Lorg/golang/app/GoNativeActivity;->surfaceRedrawNeeded(Landroid/view/SurfaceHolder;)V
    return-void
.end method

# Fyne calls this for Back. Up to Android 11 it would end the activity and leave the
# process running, with an app that has been told to stop.
.method public finishActivity()V
    .locals 1
    const/4 v0, 1
    invoke-virtual {p0, v0}, Landroid/app/Activity;->moveTaskToBack(Z)Z
    return-void
.end method

# The request code is the listener. status: how many permissions were answered
.method public onRequestPermissionsResult(I[Ljava/lang/String;[I)V
    .locals 4
    const-string v0, "answered"
    array-length v1, p3
    const/4 v2, 0
    const/4 v3, 0
    invoke-static {p1, v0, v1, v2, v3}, Lorg/golang/app/Relay;->send(ILjava/lang/String;IILjava/lang/Object;)V
    return-void
.end method

# The request code is the listener. status: the result code
.method protected onActivityResult(IILandroid/content/Intent;)V
    .locals 3
    invoke-super {p0, p1, p2, p3}, Lorg/golang/app/GoNativeActivity;->onActivityResult(IILandroid/content/Intent;)V
    const-string v0, "result"
    const/4 v1, 0
    const/4 v2, 0
    invoke-static {p1, v0, p2, v1, v2}, Lorg/golang/app/Relay;->send(ILjava/lang/String;IILjava/lang/Object;)V
    return-void
.end method
