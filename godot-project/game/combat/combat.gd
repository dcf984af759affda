class_name Combat
extends Node3D
## Fires the bullets and the grenades, and shows what they hit in the horde and among the single
## zombies.

signal killed(kind: StringName, count: int)
signal hit_head
signal exploded(grenade: int, at: Vector3)
signal shook(strength: float)

const WALL_LAYER: int = 1
const BULLET_HEIGHT: float = 1.15
## A grenade starts above the heads of the zombies that surround the player.
const THROW_HEIGHT: float = 2.0
const HEADSHOT_GAIN: float = 3.0
## The heights of an agent's neck and brow are fractions of its full height.
const NECK: float = 0.8
const BROW: float = 0.86
## The blast's knockback reaches farther than its damage.
const SHOCK_RADIUS: float = 10.0
const SHOCK_SPEED: float = 30.0
## On a level with storeys, a shot follows the ground down by at most this many metres.
const STAIRS_DROP: float = 3.0
## All ground lies within this many metres above or below zero.
const GROUND_REACH: float = 50.0

@export var grid: NavGrid
## This is null in the maze, which has no horde.
@export var horde: CrowdMultiMesh
## If true, a shot at the head does more damage. Each kind of the horde then needs a height.
@export var has_headshots: bool = false
## If true, the ground at a point is the floor under that point.
@export var has_storeys: bool = false
## A grenade always flies for the same time, so a low gravity keeps it under a ceiling.
@export_range(1.0, 100.0, 0.1, "suffix:m/s²") var grenade_gravity: float = 75.0

@onready var effects: Effects = $Effects
@onready var _sounds: Sounds = $Sounds
@onready var _grenades: ProjectileMultiMesh = $Grenades


func _ready() -> void:
	if horde:
		horde.agents_damaged.connect(_on_agents_damaged)
		horde.agents_died.connect(_on_agents_died)
	for gun: Gun in [$Rifle, $Shotgun]:
		gun.target_hit.connect(_on_zombie_hit.bind(gun))
		gun.projectiles_ended.connect(_on_bullets_ended.bind(gun))
	_grenades.target_hit.connect(_on_zombie_hit.bind(_grenades))
	_grenades.projectiles_ended.connect(_on_grenades_ended)


## Fires from a point on the ground. If [param to] is level with [param from], the shot aims at
## chest height above the ground there. A higher [param to] aims that much higher.
func fire(weapon: Weapon, from: Vector3, to: Vector3) -> void:
	launch(weapon, from, to)
	shook.emit(weapon.shake)


## Works like [method fire] for another player's shot, which does not shake the camera.
func launch(weapon: Weapon, from: Vector3, to: Vector3) -> void:
	var muzzle: Vector3 = from + Vector3.UP * BULLET_HEIGHT
	var rise: float = ground_at(to).y - from.y
	var line: Vector3 = (
		to - from + Vector3.UP * (0.0 if has_storeys and rise < -STAIRS_DROP else rise)
	)
	var gun: Gun = get_node(NodePath(weapon.gun))
	for index: int in weapon.bullets:
		var angle: float = ((index + randf()) / weapon.bullets - 0.5) * weapon.spread
		gun.shoot(muzzle, line.normalized().rotated(Vector3.UP, angle))
	_sounds.play(weapon.gun)


func throw_grenade(from: Vector3, to: Vector3) -> void:
	var lift: Vector3 = Vector3.UP * BULLET_HEIGHT
	# The wall check ends at the height of the higher end, so that a grenade can clear a hilltop.
	var raised_end: Vector3 = Vector3(to.x, maxf(from.y, ground_at(to).y), to.z)
	var wall: Dictionary = _cast_ray(from + lift, raised_end + lift)
	var start: Vector3 = from + Vector3.UP * THROW_HEIGHT
	var end: Vector3 = ground_at(wall.position + wall.normal * 0.5 if wall else to)
	# With this velocity, the grenade lands there just as its time is over.
	var kind: ProjectileKind = _grenades.kinds[0]
	kind.gravity = grenade_gravity
	var velocity: Vector3 = (
		(end - start) / kind.lifetime + Vector3.UP * kind.gravity * kind.lifetime / 2.0
	)
	kind.speed = velocity.length()
	_grenades.fire([start], [velocity])
	_sounds.play(&"Throw")


func show_wound(player: Player) -> void:
	effects.show_wound(player.global_position)
	_sounds.play(&"Hurt")
	shook.emit(0.45)


func count_kill(zombie: Zombie) -> void:
	effects.show_death(zombie.global_position)
	_sounds.play(&"Death")
	killed.emit(zombie.kind, 1)


func get_zombies() -> Array[Zombie]:
	var zombies: Array[Zombie] = []
	zombies.assign(get_tree().get_nodes_in_group(Zombie.LIVING))
	return zombies


## Returns the point on an agent's centre line at the height of a hit, but no higher than its brow.
func get_aim_point(hit: Dictionary) -> Vector3:
	var feet: Vector3 = horde.get_agent_position(hit.id)
	return feet + Vector3.UP * minf(hit.position.y - feet.y, _get_height(hit.id) * BROW)


func ground_at(point: Vector3) -> Vector3:
	if has_storeys:
		var chest: Vector3 = point + Vector3.UP * BULLET_HEIGHT
		return _cast_ray(chest, chest + Vector3.DOWN * GROUND_REACH).get("position", point)
	var cell: Vector2i = grid.world_to_cell_3d(point)
	var flat: Vector3 = point.slide(Vector3.UP)
	if grid.region.has_point(cell) or not grid.colliders:
		return flat + Vector3.UP * grid.get_height(cell)
	# The colliders of a level extend beyond its grid, and the player can aim there.
	var reach: Vector3 = Vector3.UP * GROUND_REACH
	return _cast_ray(flat + reach, flat - reach).get("position", flat)


## Returns whether no wall stands between two points on the ground.
func is_in_view(from: Vector3, to: Vector3) -> bool:
	var lift: Vector3 = Vector3.UP * BULLET_HEIGHT
	return _cast_ray(from + lift, to + lift).is_empty()


func _is_on_head(id: int, point: Vector3) -> bool:
	return point.y - horde.get_agent_position(id).y > _get_height(id) * NECK


func _get_height(id: int) -> float:
	var kind: CrowdKind = horde.kinds[horde.get_agent_kind(id)]
	return kind.height * horde.get_agent_radius(id) / kind.radius


func _cast_ray(from: Vector3, to: Vector3) -> Dictionary:
	var ray: PhysicsRayQueryParameters3D = PhysicsRayQueryParameters3D.create(from, to, WALL_LAYER)
	ray.hit_from_inside = true
	return get_world_3d().direct_space_state.intersect_ray(ray)


func _on_agents_damaged(
	ids: PackedInt64Array, amounts: PackedFloat32Array, source: Node, bullets: PackedInt64Array
) -> void:
	var gun: Gun = source as Gun
	if not gun:
		return
	_sounds.play(&"Hit")
	for index: int in ids.size():
		var point: Vector3 = gun.get_hit_point(bullets[index], horde.get_agent_position(ids[index]))
		effects.show_hit(point)
		if has_headshots and _is_on_head(ids[index], point):
			horde.damage(ids[index], amounts[index] * (HEADSHOT_GAIN - 1.0))
			effects.show_sparks(point)
			hit_head.emit()


func _on_zombie_hit(zombie: Zombie, ids: PackedInt64Array, source: ProjectileMultiMesh) -> void:
	zombie.take_damage(source.kinds[0].damage * ids.size())
	effects.show_hit(zombie.position + Effects.CHEST)
	_sounds.play(&"Hit")


func _on_bullets_ended(ids: PackedInt64Array, positions: PackedVector3Array, gun: Gun) -> void:
	for index: int in ids.size():
		if _cast_ray(positions[index], positions[index] + gun.get_direction(ids[index])):
			effects.show_sparks(positions[index])


func _on_grenades_ended(ids: PackedInt64Array, positions: PackedVector3Array) -> void:
	for index: int in ids.size():
		# A grenade that bursts on a head or a wall belongs to the floor that it has flown over.
		var at: Vector3 = ground_at(positions[index] + Vector3.DOWN * (BULLET_HEIGHT - 0.2))
		if horde:
			horde.knock_back_radius(at, SHOCK_RADIUS, SHOCK_SPEED)
		effects.show_explosion(at)
		exploded.emit(ids[index], at)
	_sounds.play(&"Explosion")
	shook.emit(0.9)


func _on_agents_died(ids: PackedInt64Array, positions: PackedVector3Array) -> void:
	effects.stain(positions)
	killed.emit(&"horde", ids.size())
