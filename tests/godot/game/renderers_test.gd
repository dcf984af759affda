extends "game_case.gd"
## Any error or warning fails a test, so this also checks that each scene has a clean log.

const RENDERERS = ["gl_compatibility", "mobile", "forward_plus"]
const TIME_LIMIT = 400


func test_pixels_every_level_and_example_draws_a_picture():
	RenderingServer.render_loop_enabled = false
	var paths := [START, TOWN, MAZE, SIEGE, ROOFTOP]
	for folder in DirAccess.get_directories_at("res://examples"):
		if folder.get_slice("_", 0).is_valid_int():
			paths.append("res://examples/%s/%s.tscn" % [folder, folder.substr(2)])
	for path in paths:
		await start(path)
		if level is Siege:
			_show_every_kind_by_night()
		await physics_frames(SECOND / 2)
		RenderingServer.render_loop_enabled = true
		var picture := await screenshot(path.get_file().get_basename())
		RenderingServer.render_loop_enabled = false
		assert_gt(_count_colors(picture), 20, path)


func _show_every_kind_by_night() -> void:
	for kind in level.horde.kinds.size():
		level.horde.spawn(Vector3(-8.0 + 4.0 * kind, 0.0, 0.0), kind)
	level.seconds = Siege.DAY_SECONDS - 1.0


func _count_colors(picture: Image) -> int:
	var colors := {}
	for y in range(0, picture.get_height(), 8):
		for x in range(0, picture.get_width(), 8):
			colors[picture.get_pixel(x, y).to_rgba32() & 0xf0f0f000] = true
	return colors.size()
