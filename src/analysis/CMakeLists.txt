jloupe_layer(analysis hotspot)
