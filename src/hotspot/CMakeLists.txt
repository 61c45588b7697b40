jloupe_layer(hotspot model target classfile)
