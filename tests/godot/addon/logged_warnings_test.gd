extends TestCase
## A running game logs each configuration warning once.

const Crowds := preload("res://tests/godot/crowd/crowds.gd")
const Rigs := preload("res://tests/harness/rigs.gd")
const Sheets := preload("res://tests/harness/sheets.gd")


func test_a_misspelt_clip() -> void:
	for space in Crowds.spaces(self):
		var kind = space.kind({walk_animation = "Strol"})
		kind.set("scene", Rigs.pack(Rigs.skinned()))
		kind.set("sprite_frames", Sheets.frames({"Stroll": Color.RED}))
		space.crowd({kinds = [kind]})
		await _expect("Strol")


func test_a_scene_with_no_mesh() -> void:
	var space = Crowds.spaces(self)[0]
	space.crowd({kinds = [space.kind({scene = Rigs.pack(Node3D.new())})]})
	await _expect("no mesh")


func test_one_kind_too_many() -> void:
	for space in Crowds.spaces(self):
		var crowd = space.crowd({kinds = range(256).map(func(_index): return space.kind())})
		await process_frames(40)
		assert_eq(take_errors(), [])
		crowd.kinds.append(space.kind())
		await _expect("256")


func test_a_property_of_the_node_that_its_kinds_replace() -> void:
	for space in Crowds.spaces(self):
		var crowd = space.crowd({kinds = [space.kind()]})
		crowd.speed = 9.0
		await _expect("speed", "kinds")


func test_a_crowd_that_is_never_given_anything_to_do() -> void:
	for space in Crowds.spaces(self):
		space.crowd({initial_count = 5})
		await process_frames(300)
		await _expect("nothing to chase")


func test_a_grid_that_no_script_fills() -> void:
	add(NavGrid.new())
	var filled_later: NavGrid = add(NavGrid.new())
	await physics_frames(250)
	assert_eq(take_errors(), [])
	filled_later.load_text("...")
	await _expect("no cells")


func test_a_height_past_the_limit_is_refused() -> void:
	var kind := CrowdKind.new()
	kind.height = 10_001.0
	assert_error("CrowdKind.height", "10001")
	assert_eq(kind.height, 0.0)


func _expect(...texts: Array) -> void:
	await process_frames(100)
	assert_error.callv(texts)
