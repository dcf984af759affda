class_name Benchmark
extends Node
## The base of every NAME_bench.gd. Each bench_ method runs on a new instance in the tree, and may
## await. A release build reports few script errors, so check results with `verify`.


## Adds a node under the benchmark, or under `parent`, and returns it.
func add(node: Node, parent: Node = self) -> Node:
	parent.add_child(node)
	return node


## Calls `work` `runs` times, and returns the milliseconds of each call.
func sample_ms(work: Callable, runs: int) -> Array[float]:
	var times: Array[float] = []
	for run in runs:
		var start := Time.get_ticks_usec()
		work.call()
		times.append((Time.get_ticks_usec() - start) / 1000.0)
	return times


## Returns the median milliseconds of a call of `work`.
func time_ms(work: Callable, runs := 1) -> float:
	return percentile(sample_ms(work, runs), 50)


## Returns the median milliseconds of a whole frame for each child in `nodes`. They take turns at
## being alone in the tree.
func frame_times_ms(nodes: Array) -> Array:
	var times := nodes.map(func(_node): return [])
	nodes.map(remove_child)
	for turn in 5:
		for index in nodes.size():
			add_child(nodes[index])
			await get_tree().process_frame
			for frame in 40:
				var start := Time.get_ticks_usec()
				await get_tree().process_frame
				times[index].append((Time.get_ticks_usec() - start) / 1000.0)
			remove_child(nodes[index])
	nodes.map(add_child)
	return times.map(func(all): return percentile(all, 50))


func percentile(values: Array, percent: float) -> float:
	var sorted := values.duplicate()
	sorted.sort()
	return sorted[roundi((sorted.size() - 1) * percent / 100.0)]


func mean(values: Array) -> float:
	return values.reduce(func(sum, value): return sum + value, 0.0) / values.size()


## Returns the resident memory of the process on Linux, and NAN elsewhere.
func resident_mib() -> float:
	var file := FileAccess.open("/proc/self/statm", FileAccess.READ)
	return float(file.get_line().get_slice(" ", 1)) * 4096 / 1048576 if file else NAN


func geometric_mean(values: Array) -> float:
	return exp(values.reduce(func(sum, value): return sum + log(value), 0.0) / values.size())


## Formats `theirs` divided by `ours` for a table.
func ratio(theirs: float, ours: float) -> String:
	return "%.1f×" % (theirs / ours)


## Returns the text of a file in the folder that SHAMBLE_MAPS names, or "" if that is not set.
func read_map(file: String) -> String:
	var folder := OS.get_environment("SHAMBLE_MAPS")
	return FileAccess.get_file_as_string(folder.path_join(file)) if folder else ""


## Fails the run unless `condition` holds, since the time of a wrong answer means nothing.
func verify(condition: bool, message: String) -> void:
	if not condition:
		push_error(message)


## Prints a Markdown table. Floats keep at least three significant digits.
func print_table(header: Array, rows: Array) -> void:
	var lines := ([header] + rows).map(func(row): return row.map(_format))
	var widths := []
	for column in header.size():
		widths.append(lines.map(func(line): return line[column].length()).max())
	lines.insert(1, widths.map(func(width): return "-".repeat(width)))
	for line in lines:
		var cells := range(widths.size()).map(
			func(column): return line[column].rpad(widths[column])
		)
		print("| %s |" % " | ".join(cells))


func _format(value) -> String:
	if not value is float or not is_finite(value) or value == 0.0:
		return str(value)
	return "%.*f" % [maxi(0, 2 - floori(log(absf(value)) / log(10.0))), value]
