extends Benchmark
## Measures the processor time of looks. drawing_bench.gd measures the graphics card too.

const Characters := preload("res://tests/bench/characters.gd")
const Rigs := preload("res://tests/harness/rigs.gd")
const Sheets := preload("res://tests/harness/sheets.gd")
const TURNS := 5


func bench_bake() -> void:
	var scene := Characters.scene()
	var times := [[], []]
	for turn in TURNS:
		var crowds := [Characters.crowd(scene, 0), Characters.crowd(scene, 0)]
		for index in 2:
			times[index] += sample_ms(add.bind(crowds[index]), 1)
		crowds.map(func(crowd): crowd.free())
	var medians := times.map(func(all): return percentile(all, 50))
	print_table(["Adding a node", "ms"], [["The first", medians[0]], ["A second", medians[1]]])


## The parts all lie in one place, which is the hardest case for building levels of detail.
func bench_many_parts() -> void:
	var rows := []
	for count in [64, 256, 1024]:
		var root := Node3D.new()
		for index in count:
			var part := MeshInstance3D.new()
			part.mesh = BoxMesh.new()
			root.add_child(part)
		rows.append([count, time_ms(add.bind(Characters.crowd(Rigs.pack(root), 0)), 1)])
	print_table(["Rigid parts", "ms to bake"], rows)


func bench_characters() -> void:
	var scene := Characters.scene()
	var camera: Camera3D = add(Camera3D.new())
	camera.look_at_from_position(Vector3(0, 30, 50), Vector3.ZERO)
	var stock: Node3D = add(Node3D.new())
	for index in 1000:
		add(Characters.walker(scene), stock)
	var times := await frame_times_ms([stock, add(Characters.crowd(scene, 1000))])
	verify(stock.get_child(0).find_child("*Player").is_playing(), "the scenes stand still")
	var rows := [["Scenes", times[0], ratio(times[0], times[1])], ["Shamble", times[1], "1.0×"]]
	print_table(["1,000 characters", "ms a frame", "Over ours"], rows)


func bench_many_characters() -> void:
	var camera: Camera3D = add(Camera3D.new())
	camera.look_at_from_position(Vector3(0, 400, 300), Vector3.ZERO)
	var crowds := [add(Characters.crowd(null, 0)), add(Characters.crowd(Characters.scene(), 0))]
	for crowd in crowds:
		crowd.spawn_in_area(100_000, AABB(Vector3(-180, 0, -180), Vector3(360, 0, 360)))
	crowds[0].mesh = BoxMesh.new()
	var times := await frame_times_ms(crowds)
	await get_tree().process_frame
	verify(crowds[0].multimesh.visible_instance_count == 100_000, "some are out of view")
	var rows := [["A mesh", times[0], "1.0×"], ["Characters", times[1], ratio(times[1], times[0])]]
	print_table(["100,000 in view", "ms a frame", "Over a mesh"], rows)


func bench_sorted_sprites() -> void:
	var frames := Sheets.frames({"walk": Color.GREEN})
	var area := Rect2(0, 0, 1280, 720)
	var levels := range(3).map(func(_index): return add(Node2D.new()))
	var anywhere := func(): return Vector2(randf(), randf()) * area.size
	for level in levels:
		seed(1)
		level.y_sort_enabled = true
		for index in 200:
			_sprite(frames, anywhere.call(), level)
	var herd: Herd = add(Herd.new(), levels[1])
	for index in 5000:
		_sprite(frames, anywhere.call(), levels[0], Walker.new())
		herd.sprites.append(_sprite(frames, anywhere.call(), levels[1]))
	var crowd := CrowdMultiMesh2D.new()
	crowd.kinds = [CrowdKind2D.new()]
	crowd.kinds[0].sprite_frames = frames
	crowd.kinds[0].radius = 4.0
	crowd.initial_count = 0
	crowd.y_sort_enabled = true
	crowd.target = add(Node2D.new())
	crowd.target.position = Herd.GOAL
	add(crowd, levels[2]).spawn_in_area(5000, area)
	var times := await frame_times_ms(levels)
	var names := ["A script on each", "One loop", "Shamble"]
	var rows := range(3).map(func(at): return [names[at], times[at], ratio(times[at], times[2])])
	rows.append(["Of that, the tick", crowd.get_step_time() * 1000.0, ""])
	print_table(["5,000 sprites among 200 props", "ms a frame", "Over ours"], rows)


func _sprite(frames: SpriteFrames, at: Vector2, parent: Node, sprite := Sprite2D.new()) -> Sprite2D:
	sprite.texture = frames.get_frame_texture("walk", 0)
	sprite.position = at
	return add(sprite, parent)


## Neither Walker nor Herd keeps its sprites apart or animates them.
class Walker:
	extends Sprite2D

	func _process(delta: float) -> void:
		position = position.move_toward(Herd.GOAL, 48.0 * delta)


class Herd:
	extends Node

	const GOAL := Vector2(640, 360)

	var sprites: Array[Sprite2D] = []

	func _process(delta: float) -> void:
		for sprite in sprites:
			sprite.position = sprite.position.move_toward(GOAL, 48.0 * delta)
