plugins {
    kotlin("jvm")
}

dependencies {
    implementation("com.google.devtools.ksp:symbol-processing-api:${providers.environmentVariable("KSP_VERSION").get()}")
}
