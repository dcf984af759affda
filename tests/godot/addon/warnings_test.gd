@tool
extends "res://tests/godot/navigation/stage.gd"
## Configuration warnings, as the Scene dock shows them.

const Rigs := preload("res://tests/harness/rigs.gd")
const Sheets := preload("res://tests/harness/sheets.gd")

var world: Node3D


func before_each():
	EditorInterface.open_scene_from_path("res://tests/godot/addon/empty_world.tscn")
	await process_frames(5)
	world = EditorInterface.get_edited_scene_root()


func test_editor_crowd_and_generator_warnings_appear_and_clear():
	var crowds := [_own(CrowdMultiMesh.new()), _own(CrowdMultiMesh2D.new())]
	await _expect(crowds, "nothing to chase")
	for crowd in crowds:
		crowd.target = _own(Node.new())
	await _expect(crowds, "has no position")
	for crowd in crowds:
		crowd.target = world
	await _expect(crowds, "")
	_own(NavGrid.new())
	await _expect([crowds[1]], "many cells wide")

	var generators := [_own(MazeGenerator.new()), _own(RoadGenerator.new())]
	for generator in generators:
		generator.auto_generate = false
		generator.output = generator.OUTPUT_SCENES
	await _expect(generators, "Nothing is generated")
	for generator in generators:
		generator.output = generator.OUTPUT_NONE
	await _expect(generators, "")
	EditorInterface.close_scene()


func test_editor_warnings_name_what_a_look_lacks():
	var crowds := [_own(CrowdMultiMesh.new()), _own(CrowdMultiMesh2D.new())]
	var model := CrowdKind.new()
	var sprite := CrowdKind2D.new()
	for index in 2:
		crowds[index].target = world
		crowds[index].kinds = [[model, sprite][index]]
	model.scene = Rigs.pack(Node3D.new())
	sprite.sprite_frames = SpriteFrames.new()
	await _expect([crowds[0]], "no mesh")
	await _expect([crowds[1]], "no frames")
	model.scene = Rigs.pack(Rigs.skinned())
	sprite.sprite_frames.add_frame("default", Sheets.square(Color.RED, 8))
	await _expect(crowds, "")
	model.walk_animation = "Stroll"
	sprite.death_animation = "Stroll"
	await _expect(crowds, "Stroll")
	model.radius = 0.01
	await _expect([crowds[0]], "Look Scale of 0.0")
	model.radius = 0.5

	var odd := Node3D.new()
	var face := Rigs.part(odd, "Face", Vector3.UP, Vector3.ONE, Color.WHITE)
	face.material_override.rim_enabled = true
	var aura := Rigs.part(odd, "Aura", Vector3.UP, Vector3.ONE, Color.WHITE)
	aura.material_override = ShaderMaterial.new()
	Rigs.child(odd, Label3D.new(), "Tag")
	model.scene = Rigs.pack(odd)
	for word in ["Tag", "rim_enabled", "Aura"]:
		await _expect([crowds[0]], word)
	EditorInterface.close_scene()


func test_editor_navigation_warnings_appear_and_clear_and_nothing_moves():
	var holder := _own(Node.new())
	var target := _own(Node3D.new())
	var movers := [_own(MazeNavigator.new(), holder), _own(AStarAgent.new(), holder)]
	await _expect(movers, "no NavGrid")
	grid = _own(NavGrid.new())
	await _expect(movers, "")
	await _expect([grid], "no cells")
	grid.text = "..\n.?"
	await _expect([grid], "line 2, column 2")
	var layer := make_layer(["0000"])
	layer.tile_set = null
	grid.map = layer
	await _expect([grid], "no TileSet")
	layer.tile_set = make_tile_set()
	await _expect([grid], "Only the first")
	grid.text = ""
	await _expect([grid], "")

	for mover in movers:
		mover.target = target
		mover.debug_enabled = true
	await _expect(movers, "not a Node2D or Node3D")
	var actor := _own(Node3D.new())
	target.position.x = 50
	for mover in movers:
		mover.owner = null
		holder.remove_child(mover)
		_own(mover, actor)
		mover.step(1.0)
	await _expect(movers, "")
	assert_eq([movers[1].take_turn(), actor.position], [AStarAgent.ACTION_WAIT, Vector3.ZERO])
	EditorInterface.close_scene()


func _own(node: Node, parent: Node = world) -> Node:
	parent.add_child(node, true)
	node.owner = world
	return node


## Each node comes to show a warning with `text`, or none if that is empty.
func _expect(nodes: Array, text: String):
	for node in nodes:
		var is_shown := func(): return text in _warning(node) if text else _warning(node) == ""
		# The dock is refreshed by timers, and the editor's frames have no fixed length.
		var deadline := Time.get_ticks_msec() + 10_000
		await process_frames(40)
		while not is_shown.call() and Time.get_ticks_msec() < deadline:
			await process_frames()
		assert_true(is_shown.call(), "%s shows '%s', not '%s'" % [node.name, _warning(node), text])


func _warning(node: Node) -> String:
	var dock := (
		EditorInterface.get_base_control().find_children("", "SceneTreeDock", true, false)[0]
	)
	for tree in dock.find_children("", "Tree", true, false):
		var item: TreeItem = tree.get_root()
		while item and item.get_text(0) != node.name:
			item = item.get_next_in_tree()
		for button in item.get_button_count(0) if item else 0:
			if "onfiguration warning" in item.get_button_tooltip_text(0, button):
				return " ".join(item.get_button_tooltip_text(0, button).split("\n")).replace(
					"  ", ""
				)
	return ""
