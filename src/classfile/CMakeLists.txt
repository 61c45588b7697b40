jloupe_layer(classfile base)
