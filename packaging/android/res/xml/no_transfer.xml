<?xml version="1.0" encoding="utf-8"?>
<!-- From Android 12, allowBackup="false" no longer stops a copy to a new phone. -->
<data-extraction-rules>
  <cloud-backup>
    <exclude domain="root" path="." />
    <exclude domain="file" path="." />
  </cloud-backup>
  <device-transfer>
    <exclude domain="root" path="." />
    <exclude domain="file" path="." />
  </device-transfer>
</data-extraction-rules>
