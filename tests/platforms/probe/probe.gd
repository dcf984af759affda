extends Node
## Prints a hash of a crowd that was run from its start, a hash of one resumed from a save, and the
## time of a tick. It loads res://save.txt if that exists, and its own save otherwise.

const TICK := 1.0 / 60.0
const SAVE := "res://save.txt"


func _ready():
	var crowd := _level(3000, 96)
	_run(crowd, 0, 120)
	var save := Marshalls.raw_to_base64(crowd.get_crowd_world().save_state())
	if FileAccess.file_exists(SAVE):
		save = FileAccess.get_file_as_string(SAVE)
	else:
		print("saved ", save)
	print("played ", _run(crowd, 120, 240))

	crowd = _level(0, 8)
	crowd.get_crowd_world().load_state(Marshalls.base64_to_raw(save))
	print("resumed ", _run(crowd, 120, 240))

	crowd = _level(10_000, 192)
	crowd.thread_count = 1
	_run(crowd, 0, 200)
	var began := Time.get_ticks_usec()
	_run(crowd, 200, 400)
	print("timed %.0f" % ((Time.get_ticks_usec() - began) * 1000.0 / 200 / crowd.get_count()))
	if not OS.has_feature("web"):
		get_tree().quit()


## Returns a crowd on a grid with pillars.
func _level(count: int, side: int) -> CrowdMultiMesh:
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
	return crowd


## Steps the crowd, and returns a hash of the agents' ids and positions and of the world's checksum.
func _run(crowd: CrowdMultiMesh, first_tick: int, end_tick: int) -> String:
	for tick in range(first_tick, end_tick):
		crowd.target.position = Vector3(20.0 + tick * 0.125, 0.0, 44.5)
		crowd.step(TICK)
		if tick % 50 == 10:
			crowd.knock_back_radius(crowd.target.position, 6.0, 5.0)
	var agents := [crowd.get_ids(), crowd.get_positions(), crowd.get_crowd_world().get_checksum()]
	return Marshalls.variant_to_base64(agents).sha256_text()
