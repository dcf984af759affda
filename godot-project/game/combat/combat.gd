class_name Combat
extends Node3D
## Works out what bullets and grenades hit, in the horde and among the single zombies.

signal killed(kind: StringName, count: int)
signal hit_head
signal shook(strength: float)

const BULLET: PackedScene = preload("bullet.tscn")
const GRENADE: PackedScene = preload("grenade.tscn")

const WALL_LAYER: int = 1
const ZOMBIE_LAYER: int = 2
const BULLET_HEIGHT: float = 1.15
const HEADSHOT_GAIN: float = 3.0
## The heights of an agent's neck and brow are fractions of its full height.
const NECK: float = 0.8
const BROW: float = 0.86
const BLAST_RADIUS: float = 6.0
const BLAST_DAMAGE: float = 8.0
## The blast's knockback reaches farther than its damage.
const SHOCK_RADIUS: float = 10.0
const SHOCK_SPEED: float = 30.0
## All ground lies within this many metres above or below zero.
const GROUND_REACH: float = 50.0

@export var grid: NavGrid
## This is null in the maze, which has no horde.
@export var horde: CrowdMultiMesh
## If true, a shot at the head does more damage. Each kind of the horde then needs a height.
@export var has_headshots: bool = false

@onready var effects: Effects = $Effects
@onready var _sounds: Sounds = $Sounds
@onready var _projectiles: Node3D = $Projectiles


func _ready() -> void:
	if horde:
		horde.agents_died.connect(_on_agents_died)


## Fires from a point on the ground. If [param to] is level with [param from], the shot aims at
## chest height above the ground there. A higher [param to] aims that much higher.
func fire(weapon: Weapon, from: Vector3, to: Vector3) -> void:
	var muzzle: Vector3 = from + Vector3.UP * BULLET_HEIGHT
	var line: Vector3 = to - from + Vector3.UP * (ground_at(to).y - from.y)
	var shooter: Transform3D = Transform3D(Basis.looking_at(line), muzzle)
	for index: int in weapon.bullets:
		var angle: float = ((index + randf()) / weapon.bullets - 0.5) * weapon.spread
		var bullet: Bullet = BULLET.instantiate()
		bullet.combat = self
		bullet.weapon = weapon
		bullet.transform = shooter.rotated_local(Vector3.UP, angle)
		_projectiles.add_child(bullet)
	_sounds.play(weapon.sound)
	shook.emit(weapon.shake)


## Damages what stands between two points, and returns whether the bullet keeps flying.
## [param struck] holds the agents already hit, since passing through one can take several ticks.
func trace(from: Vector3, to: Vector3, weapon: Weapon, struck: Array[int]) -> bool:
	var obstacle: Dictionary = _cast_ray(from, to, WALL_LAYER | ZOMBIE_LAYER)
	var end: Vector3 = obstacle.get("position", to)
	if horde:
		for hit: Dictionary in horde.raycast_all(from, end, weapon.pierce):
			if hit.id not in struck and struck.size() < weapon.pierce:
				struck.append(hit.id)
				horde.knock_back(hit.id, from.direction_to(to) * weapon.knockback)
				_damage_agent(hit, weapon)
				effects.show_hit(Geometry3D.get_closest_point_to_segment(hit.position, from, end))
	if obstacle.is_empty() or struck.size() == weapon.pierce:
		return struck.size() < weapon.pierce
	if obstacle.collider is Zombie:
		(obstacle.collider as Zombie).take_damage(weapon.damage)
		effects.show_hit(end)
		_sounds.play(&"Hit")
	else:
		effects.show_sparks(end)
	return false


func throw_grenade(from: Vector3, to: Vector3) -> void:
	var lift: Vector3 = Vector3.UP * BULLET_HEIGHT
	# The wall check ends at the height of the higher end, so that a grenade can clear a hilltop.
	var raised_end: Vector3 = Vector3(to.x, maxf(from.y, ground_at(to).y), to.z)
	var wall: Dictionary = _cast_ray(from + lift, raised_end + lift, WALL_LAYER)
	var grenade: Grenade = GRENADE.instantiate()
	grenade.position = from + lift
	grenade.destination = ground_at(wall.position + wall.normal * 0.5 if wall else to)
	grenade.landed.connect(explode)
	_projectiles.add_child(grenade)
	_sounds.play(&"Throw")


func explode(at: Vector3) -> void:
	if horde:
		horde.damage_radius(at, BLAST_RADIUS, BLAST_DAMAGE)
		horde.knock_back_radius(at, SHOCK_RADIUS, SHOCK_SPEED)
	for zombie: Zombie in get_zombies():
		if zombie.position.distance_to(at) < BLAST_RADIUS and is_in_view(at, zombie.position):
			zombie.take_damage(BLAST_DAMAGE)
	effects.show_explosion(at)
	_sounds.play(&"Explosion")
	shook.emit(0.9)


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
	var cell: Vector2i = grid.world_to_cell_3d(point)
	var flat: Vector3 = point.slide(Vector3.UP)
	if grid.region.has_point(cell) or not grid.colliders:
		return flat + Vector3.UP * grid.get_height(cell)
	# The colliders of a level extend beyond its grid, and the player can aim there.
	var reach: Vector3 = Vector3.UP * GROUND_REACH
	return _cast_ray(flat + reach, flat - reach, WALL_LAYER).get("position", flat)


## Returns whether no wall stands between two points on the ground.
func is_in_view(from: Vector3, to: Vector3) -> bool:
	var lift: Vector3 = Vector3.UP * BULLET_HEIGHT
	return _cast_ray(from + lift, to + lift, WALL_LAYER).is_empty()


func _damage_agent(hit: Dictionary, weapon: Weapon) -> void:
	var is_headshot: bool = has_headshots and _is_on_head(hit.id, hit.position)
	horde.damage(hit.id, weapon.damage * (HEADSHOT_GAIN if is_headshot else 1.0))
	_sounds.play(&"Hit")
	if is_headshot:
		effects.show_sparks(hit.position)
		hit_head.emit()


func _is_on_head(id: int, point: Vector3) -> bool:
	return point.y - horde.get_agent_position(id).y > _get_height(id) * NECK


func _get_height(id: int) -> float:
	var kind: CrowdKind = horde.kinds[horde.get_agent_kind(id)]
	return kind.height * horde.get_agent_radius(id) / kind.radius


func _cast_ray(from: Vector3, to: Vector3, layers: int) -> Dictionary:
	var ray: PhysicsRayQueryParameters3D = PhysicsRayQueryParameters3D.create(from, to, layers)
	ray.collide_with_areas = true
	ray.hit_from_inside = true
	return get_world_3d().direct_space_state.intersect_ray(ray)


func _on_agents_died(ids: PackedInt64Array, positions: PackedVector3Array) -> void:
	effects.stain(positions)
	killed.emit(&"horde", ids.size())
