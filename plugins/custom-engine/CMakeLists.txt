bfw_plugin(custom-engine
           SOURCES custom_engine.c log.c figures.c judge.c import_log.c import_medians.c
           LIBRARIES bfw_program)
