class_name Combat
extends Node3D
## Works out what bullets and grenades hit, in the horde and among the single zombies.

signal killed(kind: StringName, count: int)
signal shook(strength: float)

const BULLET: PackedScene = preload("bullet.tscn")
const GRENADE: PackedScene = preload("grenade.tscn")

const WALL_LAYER: int = 1
const ZOMBIE_LAYER: int = 2
const BULLET_HEIGHT: float = 1.15
const BLAST_RADIUS: float = 6.0
const BLAST_DAMAGE: float = 8.0
## The blast throws back a wider ring than it kills.
const SHOCK_RADIUS: float = 10.0
const SHOCK_SPEED: float = 30.0

## The maze has none.
@export var horde: CrowdMultiMesh

@onready var effects: Effects = $Effects
@onready var _sounds: Sounds = $Sounds
@onready var _projectiles: Node3D = $Projectiles


func _ready() -> void:
	if horde:
		horde.agents_died.connect(_on_agents_died)


func fire(weapon: Weapon, shooter: Transform3D) -> void:
	for index: int in weapon.bullets:
		var angle: float = ((index + randf()) / weapon.bullets - 0.5) * weapon.spread
		var bullet: Bullet = BULLET.instantiate()
		bullet.combat = self
		bullet.weapon = weapon
		bullet.transform = shooter.rotated_local(Vector3.UP, angle)
		bullet.position.y = BULLET_HEIGHT
		_projectiles.add_child(bullet)
	_sounds.play(weapon.sound)
	shook.emit(weapon.shake)


## Hurts what stands between two points, and returns how many more the bullet can hit.
func trace(from: Vector3, to: Vector3, weapon: Weapon, hits_left: int) -> int:
	var obstacle: Dictionary = _cast_ray(from, to, WALL_LAYER | ZOMBIE_LAYER)
	var end: Vector3 = obstacle.get("position", to)
	if horde:
		for hit: Dictionary in horde.raycast_all(from, end, hits_left):
			horde.knock_back(hit.id, from.direction_to(to) * weapon.knockback)
			horde.damage(hit.id, weapon.damage)
			effects.show_hit(hit.position)
			_sounds.play(&"Hit")
			hits_left -= 1
	if obstacle.is_empty() or hits_left == 0:
		return hits_left
	if obstacle.collider is Zombie:
		(obstacle.collider as Zombie).take_damage(weapon.damage)
		effects.show_hit(end)
		_sounds.play(&"Hit")
	else:
		effects.show_sparks(end)
	return 0


func throw_grenade(from: Vector3, to: Vector3) -> void:
	var lift: Vector3 = Vector3.UP * BULLET_HEIGHT
	var wall: Dictionary = _cast_ray(from + lift, to + lift, WALL_LAYER)
	var grenade: Grenade = GRENADE.instantiate()
	grenade.position = from + lift
	grenade.destination = wall.position + wall.normal * 0.5 - lift if wall else to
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


## Whether no wall stands between two points on the ground.
func is_in_view(from: Vector3, to: Vector3) -> bool:
	var lift: Vector3 = Vector3.UP * BULLET_HEIGHT
	return _cast_ray(from + lift, to + lift, WALL_LAYER).is_empty()


func _cast_ray(from: Vector3, to: Vector3, layers: int) -> Dictionary:
	var ray: PhysicsRayQueryParameters3D = PhysicsRayQueryParameters3D.create(from, to, layers)
	ray.collide_with_areas = true
	ray.hit_from_inside = true
	return get_world_3d().direct_space_state.intersect_ray(ray)


func _on_agents_died(ids: PackedInt64Array, positions: PackedVector3Array) -> void:
	effects.stain(positions)
	killed.emit(&"horde", ids.size())
