#define CATCH_CONFIG_RUNNER
#include "catch.hpp"

// NOLINTNEXTLINE(bugprone-exception-escape): Catch2 catches what a test throws
int main(int argc, char** argv) { return Catch::Session().run(argc, argv); }
