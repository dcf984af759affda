extends Benchmark
## Measures time and memory per cell. If the cost is linear, both stay constant as a level grows.

const SIDES = [100, 316, 1000]
## Each row of the memory table holds about this many cells, in as many levels as that takes.
const CELLS_HELD = 1_000_000


## Returns a generator of `side` by `side` cells, with a grid of its own.
func make(type: String, output: int, side: int) -> Node:
	var generator: Node = ClassDB.instantiate(type)
	generator.auto_generate = false
	generator.output = output
	generator.grid = add(NavGrid.new(), generator)
	generator.size = Vector2i(side, side)
	if generator is RoadGenerator:
		generator.cells_per_tile = 1
	return add(generator)


func each_kind(measure: Callable) -> Array:
	var rows := []
	for type in ["MazeGenerator", "RoadGenerator"]:
		for output in [MazeGenerator.OUTPUT_NONE, MazeGenerator.OUTPUT_BUNDLED]:
			var costs := SIDES.map(func(side): return measure.call(type, output, side))
			var look := "grid only" if output == MazeGenerator.OUTPUT_NONE else "bundled look"
			rows.append([type, look] + costs + ["%.2f" % (costs[-1] / costs[0])])
	return rows


func header(unit: String) -> Array:
	var sizes := SIDES.map(func(side): return "%s, %d×%d" % [unit, side, side])
	return ["node", "output"] + sizes + ["largest over smallest"]


func bench_memory():
	if not FileAccess.file_exists("/proc/self/status"):
		print("Memory is measured on Linux only.")
		return
	print_table(header("bytes a cell"), each_kind(bytes_per_cell))


func bench_time():
	print_table(header("ns a cell"), each_kind(ns_per_cell))


func ns_per_cell(type: String, output: int, side: int) -> float:
	var generator := make(type, output, side)
	var generate := func():
		generator.seed += 1
		generator.generate()
	generate.call()
	var ms := time_ms(generate, 3 if side == SIDES[-1] else 9)
	verify(generator.grid.region.size == Vector2i(side, side), "The grid was not filled.")
	generator.free()
	return ms * 1e6 / (side * side)


## Nothing is freed, and a first batch fills the heap's spare room, so the growth is all real.
func bytes_per_cell(type: String, output: int, side: int) -> float:
	var count := roundi(1.0 * CELLS_HELD / (side * side))
	if output == MazeGenerator.OUTPUT_NONE:
		count *= 8
	var hold := func():
		for level in count:
			make(type, output, side).generate()
	hold.call()
	var before := resident_bytes()
	hold.call()
	return 1.0 * (resident_bytes() - before) / (count * side * side)


func resident_bytes() -> int:
	var status := FileAccess.open("/proc/self/status", FileAccess.READ)
	while not status.eof_reached():
		var line := status.get_line()
		if line.begins_with("VmRSS"):
			return line.to_int() * 1024
	return 0
