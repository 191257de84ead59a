#include <iostream>

#include <ibweave/ibweave.h>

int main(int argc, char** argv) try {
  if (argc != 3) throw ibweave::BadInput("usage: route_and_check FABRIC FOLDER");
  const ibweave::Fabric fabric = ibweave::read_fabric(argv[1]);
  const ibweave::Tables tables = ibweave::route(fabric);
  const ibweave::Report report = ibweave::check(tables);
  const bool safe = report.safety() == ibweave::Safety::kSafe;
  std::cout << (safe ? "safe" : "not safe") << " for " << report.pairs() << " host pairs\n";
  ibweave::write_tables(tables, argv[2]);
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
