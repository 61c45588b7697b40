jloupe_layer(expr base classfile)
