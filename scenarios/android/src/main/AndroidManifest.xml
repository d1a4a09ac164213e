<?xml version="1.0" encoding="UTF-8"?>
<manifest xmlns:android="http://schemas.android.com/apk/res/android">
  <application android:label="Shop">
    <activity android:name=".MainActivity" android:exported="false"/>
  </application>
</manifest>
