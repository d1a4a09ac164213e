plugins {
    kotlin("jvm") apply false
    id("com.google.devtools.ksp") apply false
}
