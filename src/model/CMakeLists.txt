jloupe_layer(model base)
