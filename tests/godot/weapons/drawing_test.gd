extends TestCase

const Crowds := preload("res://tests/godot/crowd/crowds.gd")
const Studio := preload("res://tests/godot/looks/studio.gd")
const RENDERERS := ["gl_compatibility", "mobile", "forward_plus"]


func test_pixels_a_projectile_is_drawn_where_it_is_in_every_frame() -> void:
	for space in Crowds.spaces(self):
		var studio := _studio(space)
		var gun: Node = space.gun({radius = 0.3, speed = 12.0, lifetime = 0.2}, {}, studio)
		gun.position = space.at(1, 2)
		gun.fire([space.chest(2, 4)], [space.at(1, 0)])
		for frame in 6:
			gun.step(Crowds.TICK)
			var spot := _bounds_of(await studio.picture(), _is_yellow)
			assert_near(Rect2(spot).get_center(), _on_screen(studio, gun.get_positions()[0]), 1.5)
		Crowds.run(gun, 0.2)
		assert_eq(_bounds_of(await studio.picture(), _is_yellow), Rect2i())
		studio.free()


func test_pixels_a_hurt_agent_has_a_bar_that_stays_above_it() -> void:
	for space in Crowds.spaces(self):
		var studio := _studio(space)
		var kind: Resource = space.kind(
			{health = 10.0, health_bar = true, speed = 6.0, tint = Color.BLUE}
		)
		var crowd: Node = space.crowd(
			{kinds = [kind], target = space.marker(50, 4, studio)}, studio
		)
		var id: int = crowd.spawn(space.at(1, 4))
		Crowds.run(crowd, 0.6)
		assert_eq(_bounds_of(await studio.picture(), _is_bar), Rect2i())
		crowd.damage(id, 1.0)
		Crowds.run(crowd, 0.4)
		var offsets := []
		var bar: Rect2i
		for frame in 8:
			crowd.step(Crowds.TICK)
			bar = _bounds_of(await studio.picture("health_bar_%d" % space.unit), _is_bar)
			offsets.append(
				Rect2(bar).get_center() - _on_screen(studio, crowd.get_agent_position(id))
			)
			assert_near(offsets[-1], offsets[0], 1.5)
		assert_near(offsets[0].x, 0.0, 4.0)
		assert_lt(offsets[0].y, -4.0)
		crowd.damage(id, 4.5)
		Crowds.run(crowd, 0.3)
		assert_near(_bounds_of(await studio.picture(), _is_bar).size.x, bar.size.x / 2.0, 1.5)
		studio.free()


func test_pixels_each_of_thousands_of_hurt_agents_has_its_bar() -> void:
	for space in Crowds.spaces(self):
		var studio := _studio(space, 1024)
		var kind: Resource = space.kind({health = 10.0, health_bar = true, radius = 0.09})
		kind.radius_variation = 0.0
		kind.tint = Color.BLUE
		var crowd: Node = space.crowd({kinds = [kind]}, studio)
		crowd.position = space.at(3, 9)
		var points := range(65 * 65).map(
			func(n): return space.at(1 + n % 65 * 0.19, 1 + n / 65 * 0.19)
		)
		var ids: PackedInt64Array = crowd.spawn_many(points)
		# The bars fill one row of their texture, then three, and then one again.
		for count in [650, ids.size(), 650]:
			for index in ids.size():
				crowd.set_agent_health(ids[index], 9.0 if index < count else 10.0)
			Crowds.run(crowd, 0.6)
			var picture: Image = await studio.picture("bars_%d_%d" % [space.unit, count])
			for index in [0, 64, 649, 2100, 4160, 4224]:
				var feet := Vector2i(_on_screen(studio, points[index]))
				var above := picture.get_region(Rect2i(feet - Vector2i(3, 30), Vector2i(6, 30)))
				assert_eq(_bounds_of(above, _is_bar).has_area(), index < count, str(index))
		studio.free()


func test_pixels_a_ring_stays_under_the_feet_of_its_agent_until_it_is_removed():
	for space in Crowds.spaces(self):
		for is_sorted in [false, true] if space.unit > 1.0 else [false]:
			var studio := _studio(space)
			var crowd: Node = space.crowd(
				{tint = Color.BLUE, speed = 6.0, target = space.marker(50, 4, studio)}, studio
			)
			crowd.position = space.at(3, 9)
			crowd.set("y_sort_enabled", is_sorted)
			var id: int = crowd.spawn(space.at(1, 4))
			crowd.spawn(space.at(1, 9))
			crowd.set_agents_marker([id], Color.YELLOW)
			Crowds.run(crowd, 0.6)
			for frame in 6:
				crowd.step(Crowds.TICK)
				var picture: Image = await studio.picture("ring_%d_%s" % [space.unit, is_sorted])
				var ring := Rect2(_bounds_of(picture, _is_yellow))
				var feet := _on_screen(studio, crowd.get_agent_position(id))
				assert_near(ring.get_center().x, feet.x, 1.5)
				assert_near(ring.size.x, 19.0, 2.5)
				assert_near(ring.end.y, feet.y + 6.0, 2.0)
				var behind := Vector2i(feet - Vector2(0, 5))
				assert_false(_is_yellow(picture.get_pixelv(behind)), "it covers the agent")
			crowd.set_agents_marker([id], Color.TRANSPARENT)
			assert_eq(_bounds_of(await studio.picture(), _is_yellow), Rect2i())
			studio.free()


func _studio(space: Crowds.Space, side := 256) -> Studio:
	var studio: Studio = add(Studio.new(side, space.unit == 1.0))
	studio.canvas_transform = Transform2D().scaled(Vector2.ONE * side / 256.0)
	studio.camera.set_orthogonal(16.0, 0.1, 100.0)
	studio.camera.look_at_from_position(Vector3(6, 10, 14), Vector3(6, 0, 4))
	return studio


func _on_screen(studio: Studio, point: Variant) -> Vector2:
	return (
		studio.camera.unproject_position(point)
		if point is Vector3
		else studio.canvas_transform * point
	)


func _is_yellow(color: Color) -> bool:
	return color.a > 0.5 and color.r > 0.7 and color.g > 0.6 and color.b < 0.6


func _is_bar(color: Color) -> bool:
	return color.a > 0.5 and maxf(color.r, color.g) > 0.5 and color.b < 0.4


func _bounds_of(image: Image, matches: Callable) -> Rect2i:
	var bounds := Rect2i()
	for y in image.get_height():
		for x in image.get_width():
			if matches.call(image.get_pixel(x, y)):
				bounds = (
					bounds.merge(Rect2i(x, y, 1, 1)) if bounds.has_area() else Rect2i(x, y, 1, 1)
				)
	return bounds
