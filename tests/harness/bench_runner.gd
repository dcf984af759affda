extends Node
## Runs the benchmarks that match the user argument: part of a path, or PATH::METHOD.

const FOLDER = "res://tests/bench/"


func _ready() -> void:
	await get_tree().process_frame
	var build := "release" if OS.has_feature("release") else "DEBUG BUILD, not comparable"
	var machine := "%s, %d threads" % [OS.get_processor_name(), OS.get_processor_count()]
	print("Godot %s (%s) on %s" % [Engine.get_version_info().string, build, machine])
	var filter := ("".join(OS.get_cmdline_user_args()) + "::").split("::")
	var count := 0
	for file in ResourceLoader.list_directory(FOLDER):
		if file.ends_with("_bench.gd") and file.match("*%s*" % filter[0]):
			count += await _run_file(file, filter[1])
	if count == 0:
		push_error("no benchmark matches")
	get_tree().quit(0 if count > 0 else 1)


func _run_file(file: String, method_part: String) -> int:
	var script: GDScript = load(FOLDER + file)
	var count := 0
	for method in script.get_script_method_list():
		if method.name.match("bench_*") and method.name.match("*%s*" % method_part):
			print("\n%s::%s" % [file.trim_suffix("_bench.gd"), method.name])
			var benchmark: Benchmark = script.new()
			add_child(benchmark)
			await benchmark.call(method.name)
			benchmark.free()
			count += 1
	return count
