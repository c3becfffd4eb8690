<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.9" name="ground" tilewidth="8" tileheight="8" spacing="2" margin="1" tilecount="4" columns="2">
 <image source="ground.png" trans="ff00ff" width="20" height="20"/>
 <tile id="1" type="chest">
  <properties>
   <property name="holds" value="nothing"/>
   <property name="weight" type="int" value="1"/>
  </properties>
  <objectgroup draworder="index">
   <object id="1" x="0" y="0" width="8" height="8"/>
  </objectgroup>
 </tile>
</tileset>
