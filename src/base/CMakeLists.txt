jloupe_layer(base Threads::Threads)
