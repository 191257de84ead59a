ibweave_layer(formats USES tables topology LIBRARIES ZLIB::ZLIB)
