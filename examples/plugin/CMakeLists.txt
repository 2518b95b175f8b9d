# A project of its own, which needs only an installed bfw. Copy it to start a plugin.
cmake_minimum_required(VERSION 3.16)
project(my-bfw-plugins LANGUAGES C)

find_package(bfw 1.0 REQUIRED)

bfw_add_plugin(read-speed read-speed.c)
bfw_add_plugin(verdicts verdicts.c)
bfw_add_plugin(open-files open-files.c)
