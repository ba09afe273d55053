package io.belfry.monitoring.alarms;

/** The long names by which notifications call regions. */
final class Regions {
    private Regions() {}

    /** A region that has none keeps its code. */
    static String longName(String code) {
        return switch (code) {
            case "us-east-1" -> "US East (N. Virginia)";
            case "us-east-2" -> "US East (Ohio)";
            case "us-west-1" -> "US West (N. California)";
            case "us-west-2" -> "US West (Oregon)";
            case "af-south-1" -> "Africa (Cape Town)";
            case "ap-east-1" -> "Asia Pacific (Hong Kong)";
            case "ap-south-1" -> "Asia Pacific (Mumbai)";
            case "ap-northeast-1" -> "Asia Pacific (Tokyo)";
            case "ap-northeast-2" -> "Asia Pacific (Seoul)";
            case "ap-northeast-3" -> "Asia Pacific (Osaka)";
            case "ap-southeast-1" -> "Asia Pacific (Singapore)";
            case "ap-southeast-2" -> "Asia Pacific (Sydney)";
            case "ca-central-1" -> "Canada (Central)";
            case "eu-central-1" -> "EU (Frankfurt)";
            case "eu-west-1" -> "EU (Ireland)";
            case "eu-west-2" -> "EU (London)";
            case "eu-west-3" -> "EU (Paris)";
            case "eu-north-1" -> "EU (Stockholm)";
            case "eu-south-1" -> "EU (Milan)";
            case "me-south-1" -> "Middle East (Bahrain)";
            case "sa-east-1" -> "South America (Sao Paulo)";
            default -> code;
        };
    }
}
