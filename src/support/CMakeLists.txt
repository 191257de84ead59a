ibweave_layer(support LIBRARIES TBB::tbb)
