# librrd and rrdtool, without drawing (cairo), restore (libxml2) or rrdcached.
CPPFLAGS += -std=gnu99 -fPIC -I. -DHAVE_CONFIG_H
PARTS = client create diff dump error fetch fetch_cb first flushcached format gfx graph graph_helper hw hw_math \
	hw_update info last lastupdate list modify nan_inf open parsetime resize rpncalc snprintf strtod thread_safe \
	tune update utils version xport
OBJECTS = $(PARTS:%=rrd_%.o) glib.o hash_32.o mutex.o optparse.o quicksort.o

rrdtool: rrd_tool.o librrd.so.8
	$(CC) $(LDFLAGS) -o $@ $^

# Only librrd's own functions are exported: a program may have a hash_32 or a GLib too.
librrd.so.8: $(OBJECTS)
	echo '{ global: rrd*; local: *; };' >exports
	$(CC) $(LDFLAGS) -shared -Wl,-soname,$@,--version-script,exports,--no-undefined -o $@ $^ -pthread -lm
