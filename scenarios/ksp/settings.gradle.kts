pluginManagement {
    repositories {
        mavenCentral()
        mavenLocal()
    }
    plugins {
        kotlin("jvm") version "2.0.21"
        id("com.google.devtools.ksp") version providers.environmentVariable("KSP_VERSION").get()
    }
}

dependencyResolutionManagement {
    repositories {
        mavenCentral()
        mavenLocal()
    }
}

rootProject.name = "ksp-sample"
include("app", "processor")
