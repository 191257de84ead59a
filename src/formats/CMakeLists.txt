ibweave_layer(formats USES tables topology LIBRARIES Iconv::Iconv LibArchive::LibArchive ZLIB::ZLIB)
