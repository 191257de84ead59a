find_library(CSV_LIBRARY csv REQUIRED)
ibweave_layer(cabling USES formats LIBRARIES LibArchive::LibArchive pugixml::pugixml "${CSV_LIBRARY}")
