extends "res://tests/bench/crowd_scenes.gd"
## Compares the crowd with DetourCrowd, which also handles walls. SHAMBLE_DETOUR must name the
## program that is built from detour_crowd.cpp.

const COUNT := 10_000
## The agents stand on the middle of the map, and DetourCrowd gets a square of this many cells.
const SIDE := 256
const ROUNDS := 3


func bench_detour_crowd() -> void:
	var program := OS.get_environment("SHAMBLE_DETOUR")
	if not program:
		print("Skipped, as SHAMBLE_DETOUR is not set.")
		return
	var rows := []
	for round in ROUNDS:
		var streets := _streets(COUNT)
		var corner := Vector2i.ONE * (512 - SIDE / 2)
		streets.grid.region = Rect2i(corner, Vector2i(SIDE, SIDE))
		streets.crowd.target.position = streets.route[0]
		streets.crowd.thread_count = 1
		var scene := FileAccess.create_temp(FileAccess.WRITE)
		scene.store_string(_describe(streets, corner))
		scene.flush()
		var output := []
		if OS.execute(program, [scene.get_path_absolute()], output) != 0:
			push_error("DetourCrowd failed.")
			streets.crowd.free()
			streets.grid.free()
			return
		var theirs: PackedFloat64Array = output[0].split_floats(" ")
		var ms := mean(sample_ms(streets.crowd.step.bind(TICK), 900).slice(600))
		var speeds := Array(streets.ids).map(
			func(id): return streets.crowd.get_agent_velocity(id).length()
		)
		rows.append([theirs[0], theirs[1], ms, mean(speeds) / 3.0, ratio(theirs[0], ms)])
		streets.crowd.free()
		streets.grid.free()
	print("10,000 in streets, around a standing target and on one thread.")
	print_table(["DetourCrowd ms", "Its pace", "Shamble ms", "Its pace", "Times as fast"], rows)


## Returns the text of a scene file for the program.
func _describe(streets: Dictionary, corner: Vector2i) -> String:
	var words := [SIDE]
	for index in SIDE * SIDE:
		words.append(int(streets.grid.is_solid(corner + Vector2i(index % SIDE, index / SIDE))))
	words += [streets.route[0].x - corner.x, streets.route[0].z - corner.y, COUNT]
	for position in streets.crowd.get_positions():
		words.append_array([position.x - corner.x, position.z - corner.y])
	return " ".join(words)
