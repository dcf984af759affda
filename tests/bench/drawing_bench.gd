extends Benchmark
## Measures whole frames with drawing, so it needs `--renderer`. Each case is drawn into a viewport
## of its own, so the size of the window does not matter.

const Characters := preload("res://tests/bench/characters.gd")
const SIZE := Vector2i(1920, 1080)
const SQUARE_METRES_EACH := 1.3


func bench_beside_scenes() -> void:
	if not _can_draw():
		return
	var character := Characters.scene()
	var area := _area(1000)
	var scenes := Node3D.new()
	seed(1)
	for index in 1000:
		var walker := add(Characters.walker(character), scenes)
		walker.position = area.position + area.size * Vector3(randf(), 0, randf())
	await _compare(["Scenes", "Shamble"], [_view(scenes, area), _crowd_view(character, 1000)])


func bench_sizes() -> void:
	if not _can_draw():
		return
	var character := Characters.scene()
	for count in [10_000, 100_000]:
		var views := [_crowd_view(character, count), _crowd_view(null, count)]
		await _compare(["%d characters" % count, "%d zombies" % count], views)


func _can_draw() -> bool:
	if DisplayServer.get_name() == "headless":
		print("Skipped, because it needs --renderer.")
		return false
	DisplayServer.window_set_vsync_mode(DisplayServer.VSYNC_DISABLED)
	var renderer := RenderingServer.get_current_rendering_method()
	print("%s on %s" % [renderer, RenderingServer.get_video_adapter_name()])
	return true


func _compare(names: Array, views: Array) -> void:
	var times := await frame_times_ms(views)
	for frame in 10:
		await RenderingServer.frame_post_draw
	var rows := []
	for index in views.size():
		var view: SubViewport = views[index]
		var on_card := RenderingServer.viewport_get_measured_render_time_gpu(
			view.get_viewport_rid()
		)
		var triangles := view.get_render_info(
			Viewport.RENDER_INFO_TYPE_VISIBLE, Viewport.RENDER_INFO_PRIMITIVES_IN_FRAME
		)
		verify(triangles > 1000, "nothing is drawn")
		rows.append([names[index], times[index], 1000.0 / times[index], on_card, triangles])
		view.free()
	print_table(["Case", "ms a frame", "Frames a second", "ms on the card", "Triangles"], rows)


func _area(count: int) -> AABB:
	var size := Vector3(1, 0, 1) * sqrt(count * SQUARE_METRES_EACH)
	return AABB(-size / 2, size)


func _crowd_view(character: PackedScene, count: int) -> SubViewport:
	var crowd := Characters.crowd(character, 0)
	var view := _view(crowd, _area(count))
	crowd.spawn_in_area(count, _area(count))
	return view


## Shows all of `area` from one side, on a floor and under a sun that casts shadows.
func _view(subject: Node3D, area: AABB) -> SubViewport:
	var view: SubViewport = add(SubViewport.new())
	view.size = SIZE
	view.own_world_3d = true
	view.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	RenderingServer.viewport_set_measure_render_time(view.get_viewport_rid(), true)
	var ground: MeshInstance3D = add(MeshInstance3D.new(), view)
	ground.mesh = PlaneMesh.new()
	ground.mesh.size = Vector2.ONE * 2000
	var sun: DirectionalLight3D = add(DirectionalLight3D.new(), view)
	sun.rotation_degrees = Vector3(-50, 30, 0)
	sun.shadow_enabled = true
	var camera: Camera3D = add(Camera3D.new(), view)
	camera.look_at_from_position(Vector3(0, 0.3, 0.85) * area.size.x, Vector3.ZERO)
	add(subject, view)
	return view
