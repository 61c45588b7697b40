jloupe_layer(expr base)
