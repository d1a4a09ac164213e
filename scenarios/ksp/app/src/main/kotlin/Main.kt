package sample

annotation class Named

@Named
class Greeter

fun main() {
    println(GREETER_NAME)
}
