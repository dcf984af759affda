extends Node
## Prints a hash of a crowd that was run from its start, a hash of one resumed from a save, and the
## time of a tick. It loads res://save.txt if that exists, and its own save otherwise.

const TICK := 1.0 / 60.0
const SAVE := "res://save.txt"


func _ready():
	var parts := _level(3000, 96)
	_run(parts[1], 0, 120)
	var save := Marshalls.variant_to_base64(parts.map(func(part): return part.save_state()))
	if FileAccess.file_exists(SAVE):
		save = FileAccess.get_file_as_string(SAVE)
	else:
		print("saved ", save)
	print("played ", _run(parts[1], 120, 240))

	parts = _level(0, 8)
	var states: Array = Marshalls.base64_to_variant(save)
	for index in parts.size():
		parts[index].load_state(states[index])
	print("resumed ", _run(parts[1], 120, 240))

	var crowd: CrowdMultiMesh = _level(10_000, 192)[1]
	crowd.thread_count = 1
	_run(crowd, 0, 200)
	var began := Time.get_ticks_usec()
	_run(crowd, 200, 400)
	print("timed %.0f" % ((Time.get_ticks_usec() - began) * 1000.0 / 200 / crowd.get_count()))
	if not OS.has_feature("web"):
		get_tree().quit()


## Returns a grid with pillars, and a crowd on it.
func _level(count: int, side: int) -> Array:
	var level := Node3D.new()
	var grid := NavGrid.new()
	var crowd := CrowdMultiMesh.new()
	add_child(level)
	level.add_child(grid)
	grid.load_text(
		("..##....".repeat(side / 8) + "\n" + (".".repeat(side) + "\n").repeat(7)).repeat(side / 8)
	)
	crowd.initial_count = 0
	crowd.update_mode = CrowdMultiMesh.UPDATE_MANUAL
	crowd.culling_enabled = false
	crowd.seed = 7
	crowd.target = Node3D.new()
	level.add_child(crowd.target)
	level.add_child(crowd)
	crowd.spawn_in_area(count, AABB(Vector3.ZERO, Vector3(side, 0, side)))
	return [grid, crowd]


## Steps the crowd, and returns a hash of the agents' ids and positions.
func _run(crowd: CrowdMultiMesh, first_tick: int, end_tick: int) -> String:
	for tick in range(first_tick, end_tick):
		crowd.target.position = Vector3(20.0 + tick * 0.125, 0.0, 44.5)
		crowd.step(TICK)
		if tick % 50 == 10:
			crowd.knock_back_radius(crowd.target.position, 6.0, 5.0)
	var agents := [crowd.get_ids(), crowd.get_positions()]
	return Marshalls.variant_to_base64(agents).sha256_text()
