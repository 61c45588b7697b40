jloupe_layer(postmortem analysis jdwp expr)
