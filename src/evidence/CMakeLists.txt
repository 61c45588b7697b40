jloupe_layer(evidence hotspot formats)
