jloupe_layer(jdwp base)
