<?xml version="1.0" encoding="utf-8"?>
<!-- No INTERNET: light is the only link. The check script holds the list of permissions. -->
<manifest xmlns:android="http://schemas.android.com/apk/res/android" package="io.github.pulseqr.phone">
  <uses-permission android:name="android.permission.CAMERA" />
  <uses-permission android:name="android.permission.USE_BIOMETRIC" />
  <uses-permission android:name="android.permission.HIDE_OVERLAY_WINDOWS" />

  <!-- Human Heartbeat. Up to Android 11, a Bluetooth scan counts as finding one's location. -->
  <uses-permission android:name="android.permission.BLUETOOTH_SCAN" android:usesPermissionFlags="neverForLocation" />
  <uses-permission android:name="android.permission.BLUETOOTH_CONNECT" />
  <uses-permission android:name="android.permission.BLUETOOTH" android:maxSdkVersion="30" />
  <uses-permission android:name="android.permission.BLUETOOTH_ADMIN" android:maxSdkVersion="30" />
  <uses-permission android:name="android.permission.ACCESS_FINE_LOCATION" android:maxSdkVersion="30" />

  <application
    android:label="Pulse QR"
    android:icon="@mipmap/icon"
    android:allowBackup="false"
    android:fullBackupContent="false"
    android:dataExtractionRules="@xml/no_transfer"
    android:extractNativeLibs="true">
    <!-- Fyne can run only one activity, and keeps drawing through a change of configuration. -->
    <activity
      android:name="org.golang.app.PulseActivity"
      android:exported="true"
      android:launchMode="singleTask"
      android:taskAffinity=""
      android:screenOrientation="portrait"
      android:configChanges="orientation|screenSize|smallestScreenSize|screenLayout|density|fontScale|keyboard|keyboardHidden|navigation|locale|layoutDirection|mcc|mnc|uiMode"
      android:theme="@android:style/Theme"
      android:windowSoftInputMode="adjustResize">
      <meta-data android:name="android.app.lib_name" android:value="pulseqr" />
      <intent-filter>
        <action android:name="android.intent.action.MAIN" />
        <category android:name="android.intent.category.LAUNCHER" />
      </intent-filter>
    </activity>
  </application>
</manifest>
