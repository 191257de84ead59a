ibweave_layer(formats USES tables LIBRARIES ZLIB::ZLIB)
