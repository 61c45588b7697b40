find_library(DEFLATE deflate REQUIRED)
jloupe_layer(analysis hotspot ${DEFLATE})
