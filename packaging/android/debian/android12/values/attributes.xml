<?xml version="1.0" encoding="utf-8"?>
<!-- Debian's copy of Android's resources is from Android 10. These came with Android 12. -->
<resources>
  <attr name="dataExtractionRules" format="reference" />
  <public type="attr" name="dataExtractionRules" id="0x0101063e" />
  <attr name="usesPermissionFlags">
    <flag name="neverForLocation" value="0x00010000" />
  </attr>
  <public type="attr" name="usesPermissionFlags" id="0x01010644" />
</resources>
