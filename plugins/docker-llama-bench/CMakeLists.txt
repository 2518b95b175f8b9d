bfw_plugin(docker-llama-bench SOURCES client.c container.c devices.c image.c launcher.c mounts.c
           plugin.c LIBRARIES llama-runner)
