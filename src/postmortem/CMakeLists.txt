jloupe_layer(postmortem analysis evidence jdwp expr)
