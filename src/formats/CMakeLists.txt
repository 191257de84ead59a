ibweave_layer(formats USES tables topology LIBRARIES Iconv::Iconv LibArchive::LibArchive pugixml::pugixml ZLIB::ZLIB)
