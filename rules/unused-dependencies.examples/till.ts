import utc from "dayjs/plugin/utc";

export const plugins = [utc];
