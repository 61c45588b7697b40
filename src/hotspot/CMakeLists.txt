jloupe_layer(hotspot base target classfile)
