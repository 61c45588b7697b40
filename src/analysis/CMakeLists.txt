jloupe_layer(analysis model)
