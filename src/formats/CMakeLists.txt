find_library(DEFLATE deflate REQUIRED)
jloupe_layer(formats model ${DEFLATE})
